import { answerRequests } from "../../system/answer-requests";
import type { WorkerEvent } from "../own-workers";
import { convertImage } from "./convert";
import { explainFault } from "./faults";
import type { ImageRequest } from "./job";
import { loadSharp } from "./sharp";

export async function runImageWorker(): Promise<void> {
  const sharp = loadSharp();
  await answerRequests<ImageRequest, WorkerEvent>(async (request, emit) => {
    sharp.concurrency(request.threads);
    try {
      await convertImage({
        ...request,
        progress: (progress) => emit({ progress }),
        warn: (code, message) => emit({ warning: { code, message } }),
      });
    } catch (error) {
      throw explainFault(error, request.source);
    }
  });
}
