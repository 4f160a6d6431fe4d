import { answerRequests } from "../../system/answer-requests";
import { convertImage } from "./convert";
import { explainFault } from "./faults";
import type { ImageEvent, ImageRequest } from "./job";
import { loadSharp } from "./sharp";

export async function runImageWorker(): Promise<void> {
  const sharp = loadSharp();
  await answerRequests<ImageRequest, ImageEvent>(async (request, emit) => {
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
