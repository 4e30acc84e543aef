/** Twice the figure's own size is sharp on a slide. */
const PIXELS_A_POINT = 2;

export function download(name: string, content: Blob): void {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(content) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function downloadPicture(name: string, format: "svg" | "png", svg: string): Promise<void> {
  const drawing = new Blob([svg], { type: "image/svg+xml" });
  download(`${name}.${format}`, format === "svg" ? drawing : await rasterized(drawing));
}

async function rasterized(drawing: Blob): Promise<Blob> {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(drawing) });
  await image.decode();
  const canvas = new OffscreenCanvas(PIXELS_A_POINT * image.width, PIXELS_A_POINT * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}
