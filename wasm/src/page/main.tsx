import { render } from "preact";

import { openLink, restore } from "./state/session.js";
import "./styles/index.css";
import { App } from "./ui/App.js";
import { keepFocus } from "./ui/focus.js";

await restore();
addEventListener("hashchange", () => void openLink());
keepFocus();
render(<App />, document.getElementById("app") as HTMLElement);
