export type Track = {
  type: "video" | "audio" | "subtitle";
  codec: string;
  language?: string;
  width?: number;
  height?: number;
  channels?: number;
  sample_rate?: number;
};

/** What a file holds, under the names that the API shows. A fact that does not apply is left out. */
export type Facts = {
  /** In pixels, as the picture is shown: after its stored orientation. */
  width?: number;
  height?: number;
  frames?: number;
  /** Pages, or slides. */
  pages?: number;
  /** The names of a workbook's sheets. */
  sheets?: string[];
  duration_seconds?: number;
  tracks?: Track[];
  /** The files, folders and links in an archive. */
  entries?: number;
  /** Of a file that cannot be opened without its password, this may be the only fact. */
  encrypted?: boolean;
  has_text?: boolean;
};

/** `format` is null for a type that has no record in the catalog. */
export type FileFacts = Facts & { format: string | null };
