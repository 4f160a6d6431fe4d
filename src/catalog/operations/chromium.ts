import { PAGE_QUALITY } from "../options/pages";
import { targetOption } from "../options/spec";
import { ENCODING } from "../options/text";
import { FROM_ADDRESS, OFFLINE, PAPER_OPTIONS, SCRIPT_OPTIONS, WINDOW_OPTIONS } from "../options/web";
import { FAIL_ON_STATUS, REQUEST_OPTIONS } from "../options/web-requests";
import { operation, type Requirement } from "./operation";

/** Its id is also the name of the program. */
export const CHROMIUM: Requirement = { id: "chromium-headless-shell", package: "chromium-headless-shell" };

const IN_CHROMIUM = { family: "document", needs: () => [CHROMIUM] } as const;

const LOADING_OPTIONS = [
  ...SCRIPT_OPTIONS,
  ...REQUEST_OPTIONS,
  FAIL_ON_STATUS,
  ENCODING,
  OFFLINE,
  FROM_ADDRESS,
] as const;

/** Prints an HTML page as a tagged PDF, with an outline from its headings. */
export const PRINT_PAGE = operation({
  ...IN_CHROMIUM,
  id: "chromium.print",
  options: [...PAPER_OPTIONS, ...LOADING_OPTIONS],
  produces: () => "pdf",
});

/** Takes a picture of an HTML page in a browser's window. */
export const SCREENSHOT_PAGE = operation({
  ...IN_CHROMIUM,
  id: "chromium.screenshot",
  options: [targetOption(["png", "jpg", "webp"]), ...WINDOW_OPTIONS, PAGE_QUALITY, ...LOADING_OPTIONS],
  produces: (_, { to }) => to,
});

export const CHROMIUM_OPERATIONS = [PRINT_PAGE, SCREENSHOT_PAGE] as const;
