// The data that the analyzer embeds in a report. Times on the time line are nanoseconds.

/**
 * A parent (-1 for the root, else an earlier index), a short name, a colour class, a source place,
 * and an index into the tree's full names.
 */
type NodeData = [number, string, string, string, number];

/** A node, its sum, its largest single value with that value's rank and thread, and a sum per column. */
type SeriesData = [number, number, number, number, number, number[]];

/** A run of threads: the first's rank and thread, the last's rank, and how many there are. */
type ColumnData = [number, number, number, number];

/** The least, the mean and the most over the ranks. */
type Band = [number, number, number];

interface MetricData {
  name: string;
  words: string;
  unit: string;
  series: SeriesData[];
}

interface TreeData {
  nodes: NodeData[];
  fullNames: string[];
  pruned: number;
  columns: ColumnData[];
  metrics: MetricData[];
}

interface RowData {
  rank: number;
  thread: number;
  start: number;
  /** Threes: a length, a node, and the percentage spent waiting, plus 128 if steps were pooled. */
  segments: number[];
  /** Pairs: a start and an end. */
  critical: number[];
}

interface TimelineData {
  span: number;
  resolution: number;
  threads: number;
  rows: RowData[];
  /** Fours: the time of sending, the time under way, the sender's row and the receiver's. */
  arrows: number[];
  arrowOdds: number;
  /** For computation, MPI, waiting, I/O and flushes. */
  activity: Band[][];
  showsOutside: boolean;
}

interface FileData {
  path: string;
  ranks: number;
  slowestRank: number;
  slowestSeconds: number;
  /** These three are for reads, writes and metadata. */
  calls: number[];
  bytes: number[];
  longest: number[];
  sizes: number[];
}

interface ScoreRow {
  type: string;
  region: string;
  /** The short name, in the row of a region. */
  name?: string;
  max_buffer_bytes: number;
  visits: number;
  seconds: number | null;
}

interface SourceData {
  name: string;
  fullName: string;
  /** As it was recorded, and as it was found. */
  file: string;
  readFrom: string;
  seconds: number;
  changed: boolean;
  lines: [number, number, string][];
}

interface ReportData {
  ranks: number;
  calls: TreeData;
  samples: TreeData | null;
  prefersSamples: boolean;
  /** Whether samples share out the time between calls. */
  hasEstimates: boolean;
  rateDefinition: string;
  findings: { node: number; metric: string }[];
  timeline: TimelineData | null;
  usage: { span: number; memory: Band[]; io: Band[] } | null;
  matrix: { side: number; width: number; messages: number[]; bytes: number[]; sizes: number[] };
  files: { count: number; rows: FileData[] } | null;
  score: { trace_bytes: number; setting: string; types: ScoreRow[]; regions: ScoreRow[] };
  regionCount: number;
  sources: SourceData[] | null;
  /** A paragraph on the files that were not found, or nothing. */
  missingSources: string;
}
