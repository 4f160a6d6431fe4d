import type { FormatId } from "../formats";
import type { Route } from "../route";

export const AUDIO_TARGETS: readonly FormatId[] = ["mp3", "wav", "ogg", "opus", "flac", "aac", "m4a"];

export const AUDIO_ROUTES: readonly Route[] = [];
