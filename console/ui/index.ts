export { Button, CopyBox, Field } from "./controls";
export { Dialog } from "./dialog";
export { Download, DownloadAll } from "./download";
export { formatBytes, formatTime } from "./format";
export { Card, Page, Table } from "./layout";
export { Badge, Empty, Failure, Loading, Notice, type Tone } from "./states";
export { useAction } from "./use-action";
export { useLoad } from "./use-load";
