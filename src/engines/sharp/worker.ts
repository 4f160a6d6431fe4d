import { answerRequests } from "../../system/answer-requests";
import type { WorkerEvent } from "../../system/own-workers";
import { loadSharp } from "../../system/sharp";
import { convertImage } from "./convert";
import { explainFault } from "./faults";
import type { ImageRequest } from "./job";

export async function runWorker(): Promise<void> {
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
