declare module "jsfive" {
  /** A group has the first two members, and a dataset the others. */
  export class File {
    constructor(buffer: ArrayBuffer, name: string);
    keys: string[];
    get(path: string): File;
    shape: number[];
    value: number[];
  }
}
