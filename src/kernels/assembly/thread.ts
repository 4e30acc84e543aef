/** Each thread has an instance of its own, so this differs among them. Use it to pick scratch, never in a result. */
export class Thread {
  static index: i32 = 0;
}
