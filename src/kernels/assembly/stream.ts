/** A stream of random bits: xoshiro256++ (Blackman and Vigna 2021), with a period of 2^256 - 1. */
@unmanaged
export class Stream {
  s0!: u64;
  s1!: u64;
  s2!: u64;
  s3!: u64;

  /** Different keys never give the same state, and each word of the state depends on all four keys. */
  @inline
  start(first: u64, second: u64, third: u64, fourth: u64): void {
    const a = Stream.mix(first);
    const b = Stream.mix(a + second);
    const c = Stream.mix(b + third);
    const d = Stream.mix(c + fourth);
    this.s0 = Stream.mix(a ^ d);
    this.s1 = Stream.mix(b ^ d);
    this.s2 = Stream.mix(c ^ d);
    this.s3 = d;
  }

  @inline
  next(): u64 {
    const s0 = this.s0;
    const s1 = this.s1;
    const s3 = this.s3;
    const t2 = this.s2 ^ s0;
    const t3 = s3 ^ s1;
    this.s0 = s0 ^ t3;
    this.s1 = s1 ^ t2;
    this.s2 = t2 ^ (s1 << 17);
    this.s3 = rotl<u64>(t3, 45);
    return rotl<u64>(s0 + s3, 23) + s0;
  }

  /** True with exactly this chance, however small: random digits are drawn until they differ from its own. */
  @inline
  isBelow(chance: f64): bool {
    while (chance > 0) {
      chance *= 4294967296.0;
      const digit = floor<f64>(chance);
      const drawn = <f64>(<u32>(this.next() >> 32));
      if (drawn !== digit) return drawn < digit;
      chance -= digit;
    }
    return false;
  }

  /** A step of SplitMix64 (Steele, Lea and Flood 2014), which is one to one. */
  @inline
  static mix(word: u64): u64 {
    word += Stream.long(0x9e3779b9, 0x7f4a7c15);
    word = (word ^ (word >> 30)) * Stream.long(0xbf58476d, 0x1ce4e5b9);
    word = (word ^ (word >> 27)) * Stream.long(0x94d049bb, 0x133111eb);
    return word ^ (word >> 31);
  }

  @inline
  static long(high: u32, low: u32): u64 {
    return ((<u64>high) << 32) | <u64>low;
  }
}
