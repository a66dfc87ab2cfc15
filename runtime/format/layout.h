/*
 * The layout of an experiment directory. Who may do what in it follows from names alone, since a
 * shared file system makes, renames and removes a name in one step, and promises little else.
 */
#pragma once

#define IDENTITY_FILE "waitline.id"
#define IDENTITY_PREFIX "waitline experiment 1\njob "
#define SUMMARY_FILE "summary.bin"
#define ARCHIVE_NAME "traces"
#define DEFINITIONS_FILE ARCHIVE_NAME ".def"
#define ANCHOR_SUFFIX ".otf2"
#define ANCHOR_FILE ARCHIVE_NAME ANCHOR_SUFFIX

/* What the analyzer saves. */
#define ANALYSIS_FILE "analysis.txt"
#define SCORE_FILE "score.txt"
#define REPORT_FILE "report.html"
#define REPORT_TEXT_FILE "report.txt"

/* An experiment is unfinished for as long as it has this folder. */
#define RAW_DIRECTORY "raw"

/* The OTF2 events of the ranks that are written. It moves up once all are. */
#define EVENTS_DIRECTORY RAW_DIRECTORY "/" ARCHIVE_NAME

/* A file for each shared record of a group, named by its key. */
#define GROUPS_DIRECTORY RAW_DIRECTORY "/groups"

/*
 * A folder for each node, named HOST.HASH, with the files RANK.SUFFIX of its ranks. Before format
 * version 3 those files stood in the raw directory itself, and events went straight to the trace.
 */
#define NODES_DIRECTORY RAW_DIRECTORY "/nodes"
#define STATE_SUFFIX "state"   /* whoever makes it is that rank */
#define BUFFER_SUFFIX "buffer" /* goes once the rank is written; may be empty */
#define SPILL_SUFFIX "spill"
#define SUMMARY_SUFFIX "summary" /* with its seal, the rank is written */

/* The summaries of a node whose ranks are all written: NODE.part, in the raw directory. */
#define PART_SUFFIX "part"

/* Of the ranks that find the job done, the one that makes this folder asks for the turn. */
#define LAST_DIRECTORY RAW_DIRECTORY "/last"

/* Holds the folder of the one process that may finish the experiment. */
#define TURN_DIRECTORY RAW_DIRECTORY "/turn"

/* A folder gets this before it is removed, so that nobody takes a part of it for the whole. */
#define SPENT_SUFFIX "spent"

/* Raw files of which only a part made sense are moved here. */
#define DAMAGED_DIRECTORY "damaged"

/* And here those from before version 3 whose rank has not surely ended. */
#define KEPT_DIRECTORY "kept"

/* A rank's files on its node's own disk have names that start so. */
#define LOCAL_PREFIX "waitline-"

/* The writer's tasks, as its first argument. */
#define WRITE_ARGUMENT "write" /* EXPERIMENT NODE RANK */
#define IDLE_ARGUMENT "idle"   /* EXPERIMENT: succeeds if nobody is at work in it */
