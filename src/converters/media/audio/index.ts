import type { Task } from "../../../catalog/task";
import type { ConverterContext } from "../../context";
import type { Probe } from "../probe";

export async function convertAudio(_context: ConverterContext, _task: Task, _probe: Probe): Promise<void> {}
