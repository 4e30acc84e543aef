import { translated } from "../../settings.js";

const en = {
  gallery: "Images",
  scenes: {
    shapes: [
      "Shapes in noise",
      "At smoothness 0 each pixel is labelled alone, and about half are wrong. Raise it, and pixels pay for differing from their neighbors: the shapes come back.",
    ],
    rings: [
      "Rings",
      "With 4 neighbours a slanting boundary costs more than an upright one, so circles turn square as the smoothness rises. Try 8.",
    ],
    stripes: [
      "Narrowing stripes",
      "A region survives only if its pixels gain more than its boundary costs. Raise the smoothness or the noise, and the thinnest go first.",
    ],
  },
  own: "A large image is scaled down here. The command ergodic segment takes it whole.",
  image: "Image",
  found: "Regions",
  settings: "Model",
  result: "Result",
  smoothness: "Smoothness",
  noise: "Noise",
  labels: "Labels",
  neighbors: (count: number) => `${count} neighbors`,
  drop: "Drop a PNG or JPEG file on the page to segment your own.",
  right: "pixels right",
  energy: "energy",
  boundaries: "of which on boundaries",
  region: (share: string, mean: string) => `${share} of the pixels, mean ${mean}`,
};

const zh: typeof en = {
  gallery: "图像",
  scenes: {
    shapes: [
      "噪声中的形状",
      "平滑度为 0 时，每个像素单独分类，约有一半是错的。提高平滑度，与邻居不同的像素就要付出代价，形状便重新显现。",
    ],
    rings: ["圆环", "在 4 邻域下，斜边界比横竖边界代价更高，所以平滑度越高，圆越接近方形。试试 8 邻域。"],
    stripes: ["渐窄的条纹", "只有像素的收益超过边界的代价，区域才能保留。提高平滑度或噪声，最细的条纹最先消失。"],
  },
  own: "大图像在这里会被缩小。命令 ergodic segment 可以处理完整图像。",
  image: "图像",
  found: "区域",
  settings: "模型",
  result: "结果",
  smoothness: "平滑度",
  noise: "噪声",
  labels: "标签数",
  neighbors: (count) => `${count} 邻域`,
  drop: "把 PNG 或 JPEG 文件拖到页面上，即可分割自己的图像。",
  right: "像素正确率",
  energy: "能量",
  boundaries: "其中边界能量",
  region: (share, mean) => `占像素的 ${share}，均值 ${mean}`,
};

export const words = translated({ en, zh });
