import { openImage } from "../../../../../system/sharp";
import type { Dict } from "../../../worker/objects";
import { asNumber, deflated } from "../../../worker/streams";
import type { EditedPdf } from "../edited-pdf";
import type { Artwork } from "./artwork";

/** The PNG is one that the image engine has written, so it is upright and within the limit on pixels. */
export async function pictureArtwork(pdf: EditedPdf, png: string): Promise<Artwork> {
  const { width, height, space } = await openImage(png).metadata();
  async function addImage(samples: Buffer, colourSpace: string, more: Dict = {}): Promise<string> {
    const { data, entries } = await deflated(samples);
    const shape = { "/Width": asNumber(width), "/Height": asNumber(height), "/BitsPerComponent": asNumber(8) };
    const dict = { "/Type": "/XObject", "/Subtype": "/Image", "/ColorSpace": colourSpace };
    return pdf.addStream({ ...dict, ...shape, ...entries, ...more }, data);
  }

  const alpha = await openImage(png).toColourspace("srgb").ensureAlpha().extractChannel("alpha").raw().toBuffer();
  const showsThrough = alpha.some((sample) => sample < 255);
  const mask: Dict = showsThrough ? { "/SMask": await addImage(alpha, "/DeviceGray") } : {};
  const isGrey = space === "b-w" || space === "grey16";
  const colours = openImage(png)
    .removeAlpha()
    .toColourspace(isGrey ? "b-w" : "srgb");
  const image = await addImage(await colours.raw().toBuffer(), isGrey ? "/DeviceGray" : "/DeviceRGB", mask);
  const content = `${width} 0 0 ${height} 0 0 cm /Picture Do\n`;
  return { kind: "picture", width, height, content, resources: { "/XObject": { "/Picture": image } } };
}
