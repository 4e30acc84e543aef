/** A directed graph: the successors of `v` are `indices` from `starts[v]` to `starts[v + 1]`. */
export interface Graph {
  readonly starts: Int32Array;
  readonly indices: Int32Array;
}

/** Groups of vertices: group `g` is `members` from `starts[g]` to `starts[g + 1]`. */
export interface Partition {
  readonly starts: Int32Array;
  readonly members: Int32Array;
}

export function groupCount({ starts }: Partition): number {
  return starts.length - 1;
}

export function groupAt({ starts, members }: Partition, group: number): Int32Array {
  return members.subarray(starts[group], starts[group + 1]);
}

/** The partition in which vertex `v` belongs to group `groupOf[v]`, or to none if that is -1. Members rise. */
export function partitionBy(groupOf: Int32Array, groups: number): Partition {
  const starts = new Int32Array(groups + 1);
  for (let vertex = 0; vertex < groupOf.length; vertex++) if (groupOf[vertex] >= 0) starts[groupOf[vertex] + 1]++;
  for (let group = 0; group < groups; group++) starts[group + 1] += starts[group];
  const next = starts.slice(0, groups);
  const members = new Int32Array(starts[groups]);
  for (let vertex = 0; vertex < groupOf.length; vertex++)
    if (groupOf[vertex] >= 0) members[next[groupOf[vertex]]++] = vertex;
  return { starts, members };
}

/** The groups for which `keep` holds, in their order. */
export function groupsWhere(partition: Partition, keep: (group: number) => boolean): Partition {
  const starts = new Int32Array(partition.starts.length);
  const members = new Int32Array(partition.members.length);
  let [groups, count] = [0, 0];
  for (let group = 0; group < groupCount(partition); group++) {
    if (!keep(group)) continue;
    for (let at = partition.starts[group]; at < partition.starts[group + 1]; at++)
      members[count++] = partition.members[at];
    starts[++groups] = count;
  }
  return { starts: starts.subarray(0, groups + 1), members: members.subarray(0, count) };
}
