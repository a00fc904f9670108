// Ways to bring a freshly opened page into each of its states, in an order in which they can follow each other.
import { answer, begin, button, paste } from "./harness.js";
import { BUNDLE, packing } from "./problems.js";

async function example(page, title) {
  await button(page, title).click();
  await answer(page, /./);
}

export const states = {
  plan: (page) => answer(page, "Everything fits"),
  async selection(page) {
    await button(page, "mysql ×3").click();
    await page.getByRole("button", { name: /^\d+ rules$/ }).click();
  },
  async download(page) {
    await button(page, "Download").click();
  },
  async share(page) {
    await page.keyboard.press("Escape");
    await button(page, "Share").click();
  },
  async "what if"(page) {
    await page.keyboard.press("Escape");
    await example(page, "Heat's two repairs");
    await button(page, "Take zone west down").click();
    await page.locator(".conflict").waitFor();
  },
  async drill(page) {
    await example(page, "Three per zone");
    await button(page, "host").click();
    await page.locator("tbody .line-link").first().click();
    await answer(page, "Everything fits");
  },
  conflict: (page) => example(page, "Cannot fit"),
  async "heat map"(page) {
    await example(page, "1,000 hosts");
    await button(page, "kafka ×75").click();
  },
  async welcome(page) {
    await button(page, "New").click();
  },
  async "no hosts"(page) {
    await begin(page, BUNDLE);
    await answer(page, "The files are sound");
  },
  async mistake(page) {
    await paste(page, BUNDLE.replace("lxd:db", "lxd:bd"));
    await answer(page, /mistake/);
  },
  async "saved work"(page) {
    await button(page, "Your work").click();
  },
  async running(page) {
    await page.keyboard.press("Escape");
    await page.getByText("Options", { exact: true }).click();
    await page.getByLabel("Engine").selectOption("sat");
    await paste(page, packing(12));
    await button(page, "Stop").waitFor();
  },
  async stopped(page) {
    await button(page, "Stop").click();
    await answer(page, "No answer yet");
  },
};
