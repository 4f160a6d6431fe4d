import "./styles/index.css";
import { render } from "preact";
import { App } from "./app";

// Opened as /convert, the page moves to /convert/, so that every relative address stays below the proxy's prefix.
const root = new URL("..", import.meta.url).pathname;
if (location.pathname !== root) history.replaceState(null, "", root + location.search + location.hash);

render(<App />, document.getElementById("app") ?? document.body);
