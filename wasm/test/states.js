// Ways to bring a freshly opened page into each of its states, in an order in which they can follow each other.
import { answer, begin, button, example, giveRole, paste, pick, pickFolder, showFile } from "./harness.js";
import { BUNDLE, manual, OFFER, packing, RUNNING, site } from "./problems.js";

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
    await page.getByText("There is a plan").waitFor();
  },
  async waves(page) {
    await example(page, "Three per zone");
    await button(page, "Show waves").click();
    await button(page, "Wave 1").click();
  },
  stranded: (page) => example(page, "Stranded pod"),
  async drain(page) {
    await example(page, "Drain a node");
    await page.getByRole("button", { name: /^Walk through/ }).waitFor();
  },
  async step(page) {
    await page.getByRole("button", { name: /^Walk through/ }).click();
  },
  async changes(page) {
    await pick(page, { "site.yaml": site(5), "running.json": RUNNING });
    await giveRole(page, "running.json", "Where units are now");
    await answer(page, "Everything fits");
  },
  async why(page) {
    await button(page, "db/0").click();
    await page.locator(".alternative").first().waitFor();
  },
  async "what it takes"(page) {
    await button(page, "Put db/0 on b").click();
    await page.getByText("There is a plan").waitFor();
  },
  async partial(page) {
    await begin(page, site(8));
    await button(page, "Place what fits").click();
    await answer(page, /must wait/);
  },
  async "how many"(page) {
    await begin(page, site());
    await button(page, "web ×3").click();
    await button(page, "How many fit?").click();
    await page.getByText("would fit").waitFor();
  },
  async purchase(page) {
    await begin(page, site(9), OFFER);
    await giveRole(page, "file-2.yaml", "Hosts on offer");
    await page.locator(".purchase table").waitFor();
  },
  async "left out"(page) {
    await button(page, "New").click();
    await pickFolder(page, {
      "cloud/bundle.yaml": BUNDLE,
      "cloud/sites/maas.json": manual("juju/maas.json")["maas.json"],
    });
    await answer(page, "The files are sound");
  },
  async "whole hosts"(page) {
    await button(page, "Read as input: cloud/sites/maas.json").click();
    await showFile(page, "cloud/bundle.yaml");
    await paste(page, manual("juju/bundle.yaml")["bundle.yaml"]);
    await answer(page, "Everything fits");
  },
  conflict: (page) => example(page, "Cannot fit"),
  async "heat map"(page) {
    await example(page, "1,000 hosts");
    await button(page, "kafka ×75").click();
  },
  async "changes on the map"(page) {
    await page.getByRole("searchbox", { name: "Find a host" }).fill("a3-7");
    await button(page, "Take a3-7 down").click();
    await page.getByRole("searchbox", { name: "Find a host" }).fill("");
    await button(page, "Clear").click();
    await answer(page, "Everything fits");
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
