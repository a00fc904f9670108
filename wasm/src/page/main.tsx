import { render } from "preact";
import { startPlanning } from "./state/planning.js";
import { openLink, restore } from "./state/session.js";
import "./styles/index.css";
import { App } from "./ui/App.js";

await restore();
addEventListener("hashchange", () => void openLink());
startPlanning();
render(<App />, document.getElementById("app") as HTMLElement);
