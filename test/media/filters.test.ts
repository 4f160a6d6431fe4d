import { expect, test } from "bun:test";
import { createCatalog } from "../../src/catalog/catalog";
import { filter } from "../../src/catalog/operations/ffmpeg";
import { media } from "../support/media";

test("this ffmpeg's filters are found, and a route whose filter is missing is refused by name", () => {
  const { installed } = media.engines;
  const request = { sourceMime: "video/mp4", target: "gif" };
  expect(createCatalog(installed).accept(request, true).route.target).toBe("gif");

  const lacking = createCatalog(installed.filter((id) => id !== filter("palettegen").id));
  expect(() => lacking.accept(request, true)).toThrow("with the palettegen filter");
  expect(lacking.accept({ ...request, target: "png" }, true).route.target).toBe("png");
});
