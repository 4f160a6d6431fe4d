import type { Resources } from "./resources";
import type { Site } from "./site";
import type { Tab } from "./tab";

/** What a tab is doing on the network. */
export type Traffic = {
  /** The requests that wait for their answers. */
  open: number;
  /** Those of them that are for something to show, and not for a script's data. */
  openFiles: number;
  lastEnded: number;
  /** When more than `FEW_REQUESTS` were last open. */
  lastCrowded: number;
  /** Grows whenever a page on the web sets out for another. */
  moves: number;
  /** Once this is set, the tab goes to no other page. */
  isStaying: boolean;
  hasDamagedFont: boolean;
  untilLoaded(): Promise<void>;
};

export const FEW_REQUESTS = 2;

/** A page that keeps reloading itself is taken as it stands after this many. */
const MOST_MOVES = 40;

const DATA_REQUESTS = ["XHR", "Fetch", "EventSource", "Ping", "Preflight", "CSPViolationReport"];

/** How Chromium's log names an address that it refuses without making a request. */
const REFUSED_LOCAL_FILE = /^Not allowed to load local resource: (.*)/;

const DAMAGED_FONT = "Failed to decode downloaded font";

/** Answers the tab's requests from the site, and keeps count of them. */
export function serve(tab: Tab, site: Site, resources: Resources): Traffic {
  const { session, frameId: mainFrame } = tab;
  let loaded = Promise.withResolvers<void>();
  let isLoading = true;
  let hasArrived = false;
  const traffic: Traffic = {
    open: 0,
    openFiles: 0,
    lastEnded: 0,
    lastCrowded: 0,
    moves: 0,
    isStaying: false,
    hasDamagedFont: false,
    untilLoaded: () => loaded.promise,
  };
  const mayMove = (): boolean => !traffic.isStaying && traffic.moves < MOST_MOVES;

  tab.answerWith(async (paused) => {
    if (paused.frameId === mainFrame && paused.resourceType === "Document") {
      if (!site.isOnWeb) return site.open(paused);
      if (!mayMove()) return undefined;
      traffic.moves++;
      if (!isLoading) loaded = Promise.withResolvers();
      isLoading = true;
      return site.open(paused);
    }
    const files = DATA_REQUESTS.includes(paused.resourceType) ? 0 : 1;
    traffic.open++;
    traffic.openFiles += files;
    try {
      return await site.load(paused);
    } finally {
      traffic.lastEnded = Date.now();
      if (traffic.open > FEW_REQUESTS) traffic.lastCrowded = traffic.lastEnded;
      traffic.open--;
      traffic.openFiles -= files;
    }
  });

  // The page says this before its request arrives, so a move that has just begun is not missed.
  session.on("Page.frameRequestedNavigation", ({ frameId, url }) => {
    if (site.isOnWeb && frameId === mainFrame && !url.includes("#") && mayMove()) traffic.moves++;
  });
  session.on("Page.frameNavigated", ({ frame }) => {
    hasArrived ||= frame.id === mainFrame && frame.url !== "about:blank";
  });
  // Unlike the load event, this also comes when a script has cut the loading short.
  session.on("Page.frameStoppedLoading", ({ frameId }) => {
    if (!hasArrived || frameId !== mainFrame) return;
    isLoading = false;
    loaded.resolve();
  });
  session.on("Log.entryAdded", ({ entry }) => {
    const url = entry.text.includes("ERR_UNKNOWN_URL_SCHEME") ? entry.url : REFUSED_LOCAL_FILE.exec(entry.text)?.[1];
    if (url) resources.leaveOut(url);
    if (entry.text.startsWith(DAMAGED_FONT)) traffic.hasDamagedFont = true;
  });
  return traffic;
}
