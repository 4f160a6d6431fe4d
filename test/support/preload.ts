import { afterAll, setDefaultTimeout } from "bun:test";
import { endRun } from "./folders";

setDefaultTimeout(120_000);
afterAll(endRun, 60_000);
