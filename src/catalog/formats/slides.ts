import type { SlidesFormat } from "./record";

export const SLIDES_FORMATS = {
  pptx: {
    kind: "slides",
    label: "PowerPoint presentation",
    mime: "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    aliases: [
      "application/vnd.openxmlformats-officedocument.presentationml.template",
      "application/vnd.openxmlformats-officedocument.presentationml.slideshow",
      "application/vnd.ms-powerpoint.presentation.macroenabled.12",
      "application/vnd.ms-powerpoint.template.macroenabled.12",
      "application/vnd.ms-powerpoint.slideshow.macroenabled.12",
      "application/wps-office.pptx",
    ],
    extensions: ["pptx"],
    signature: { by: "ooxml-part", part: /^ppt\/presentation\.xml$/ },
    office: {
      importFilter: "Impress MS PowerPoint 2007 XML",
      exportFilter: "Impress MS PowerPoint 2007 XML",
      container: "ooxml",
      lockable: true,
    },
  },
  ppt: {
    kind: "slides",
    label: "PowerPoint 97-2003 presentation",
    mime: "application/vnd.ms-powerpoint",
    aliases: ["application/powerpoint", "application/mspowerpoint", "application/wps-office.ppt"],
    extensions: ["ppt"],
    signature: { by: "ole-stream", streams: ["powerpoint document"] },
    office: { importFilter: "MS PowerPoint 97", container: "ole", lockable: false },
  },
  odp: {
    kind: "slides",
    label: "OpenDocument presentation",
    mime: "application/vnd.oasis.opendocument.presentation",
    aliases: ["application/vnd.oasis.opendocument.presentation-template"],
    extensions: ["odp"],
    signature: { by: "zip-mimetype" },
    office: { importFilter: "impress8", exportFilter: "impress8", container: "odf", lockable: true },
  },
} as const satisfies Record<string, SlidesFormat>;
