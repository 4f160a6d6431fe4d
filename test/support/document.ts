import { engineRig } from "./converter";

export const DOCUMENT_SETTINGS = { font_dir: "", max_megapixels: 268, jobs_per_worker: 1000, idle_seconds: 600 };

/** One warm LibreOffice for all the document tests. */
export const documents = await engineRig({ workers: { document: DOCUMENT_SETTINGS } });
