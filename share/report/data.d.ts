// The data that the analyzer embeds in a report, or that `waitline view` sends. Times on the
// timeline and of steps are nanoseconds.

/**
 * A parent (-1 for the root, else an earlier index), a short name, a colour class, a source place,
 * and an index into the tree's full names.
 */
type NodeData = [number, string, string, string, number];

/** The largest value on one thread, its rank and thread, and a sum per column if those are kept. */
type SpreadData = [number, number, number, number[] | null];

/** A node, its own sum, its own spread unless that is 0, and its spread with what it calls, if any. */
type SeriesData = [number, number, SpreadData | null, SpreadData | null];

/** A run of threads: the first's rank and thread, the last's rank, and how many there are. */
type ColumnData = [number, number, number, number];

/** The least, the mean and the most over the ranks; null where none lived. */
type Band = [number, number, number] | null;

/** A rank and one of its threads. A GPU's stream has a name. */
type ThreadData = [number, number, string?];

/**
 * A wait, a piece of work or a step: its start and end, its thread, the one that it waited for, its
 * node (0 for a step), and its metric's number (0 unless it is a wait).
 */
type MomentData = [number, number, ThreadData | null, ThreadData | null, number, number];

interface MetricData {
  name: string;
  words: string;
  unit: string;
  /** Else it is kept only for the whole run. */
  hasWindows: boolean;
  series: SeriesData[];
}

interface ProfileData {
  columns: ColumnData[];
  metrics: MetricData[];
}

interface TreeData {
  nodes: NodeData[];
  fullNames: string[];
  cutNames: number;
  pruned: number;
  profile: ProfileData;
}

interface RowData {
  id: number;
  thread: ThreadData;
  start: number;
  /**
   * Threes: a length, a node and a code. For one call's piece the code is its colour, plus 8 on the
   * critical path, plus 16 times its metric's number. For a pool it is -1, less a number whose
   * digits in base 101 are each colour's percentage.
   */
  segments: number[];
}

interface SceneData {
  from: number;
  until: number;
  /** Shorter pieces are pooled. */
  resolution: number;
  rows: RowData[];
  /**
   * Fours: the time of sending, the time under way, and the ids of the sender's row and the
   * receiver's. Null if there are too many.
   */
  arrows: number[] | null;
  /** In a scene of the whole run: how many rows there were to choose from. */
  threads: number;
}

interface TimelineData {
  /** The first is of the whole run. */
  scenes: SceneData[];
  threads: number;
  hasCriticalPath: boolean;
  /** For computation, MPI, waiting, I/O, flushes and idling. */
  activity: Band[][];
  activityBin: number;
  longWaits: MomentData[];
  /** These two have one for each node. */
  longestWaits: MomentData[];
  longestPieces: MomentData[];
  metricWords: string[];
}

/** The first and the last of some steps, and when they start and end. */
type StepRange = [number, number, number, number];

interface StepsData {
  columns: {
    all: StepRange;
    /** The mean rank's time a step: in computation, MPI, waiting, I/O and flushes. */
    shares: number[];
    /** On any rank: the step, the rank, its start and its length. */
    longest: [number, number, number, number];
  }[];
  /** A cell has the mean work and waiting a step, the longest work, and the rank of that. */
  rows: { ranks: [number, number]; cells: [number, number, number, number][] }[];
}

interface UsageData {
  from: number;
  bin: number;
  memory: Band[];
  cores: Band[];
  io: Band[];
  counters: [string, Band[]][];
  /** Of the nodes, in watts. It is empty if energy was not measured. */
  power: Band[];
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
  /** The line of the chosen call, or 0. */
  marked: number;
  isSampled?: boolean;
  lines: [number, number, string][];
}

interface FindingData {
  node: number;
  metric: string;
  moment: MomentData | null;
}

interface ReportData {
  ranks: number;
  /** Whether `waitline view` serves the page. */
  isLive: boolean;
  /** Whether it is of a window of the run. */
  isPart: boolean;
  calls: TreeData;
  samples: TreeData | null;
  prefersSamples: boolean;
  /** Whether samples share out the time between calls. */
  hasEstimates: boolean;
  rateDefinition: string;
  findings: FindingData[];
  timeline: TimelineData | null;
  steps: StepsData | null;
  usage: UsageData | null;
  matrix: { side: number; width: number; messages: number[]; bytes: number[]; sizes: number[] } | null;
  files: { count: number; rows: FileData[] } | null;
  score: { trace_bytes: number; setting: string; types: ScoreRow[]; regions: ScoreRow[] };
  regionCount: number;
  sources: SourceData[] | null;
  /** A paragraph on the files that were not found, or nothing. */
  missingSources: string;
}

/** What the address holds. An empty text stands for the default. */
interface State {
  /** The section to scroll to. */
  at: string;
  metric: string;
  /** The key of the chosen call path. */
  node: string;
  search: string;
  /** The window, as "FROM-UNTIL". */
  time: string;
  ranks: string;
  /** A moment, as "FROM-UNTIL", and then "-RANK-THREAD" if it has those. */
  mark: string;
}
