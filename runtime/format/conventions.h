/* What Waitline adds to OTF2, by name. The writer and the analyzer's reader share these. */
#pragma once

#define CREATOR_PREFIX "Waitline "

/* Additions that an older reader passes over do not raise it. */
enum { TRACE_FORMAT_VERSION = 1 };

/* Archive properties. */
#define PROPERTY_VERSION "WAITLINE::FORMAT_VERSION"
#define PROPERTY_INCOMPLETE "WAITLINE::INCOMPLETE"
#define PROPERTY_MESSAGES_FILTERED "WAITLINE::MESSAGES_FILTERED"
#define PROPERTY_DEFINITIONS_CHECKSUM "WAITLINE::DEFINITIONS_CHECKSUM"
#define PROPERTY_ANCHOR_CHECKSUM "WAITLINE::ANCHOR_CHECKSUM"

/* Location properties, by which a location's files are checked. One that is missing counts as 0. */
enum { SEAL_EVENT_BYTES, SEAL_EVENT_CHECKSUM, SEAL_DEFINITION_CHECKSUM, SEAL_COUNT };

static const char *const seal_names[SEAL_COUNT] = {
    [SEAL_EVENT_BYTES] = "waitline::event bytes",
    [SEAL_EVENT_CHECKSUM] = "waitline::event checksum",
    [SEAL_DEFINITION_CHECKSUM] = "waitline::definition checksum",
};

/* Attributes. */
enum {
    ATTRIBUTE_CALLS,
    ATTRIBUTE_COMM,
    ATTRIBUTE_PEER,
    ATTRIBUTE_TAG,
    ATTRIBUTE_NUMBER,
    ATTRIBUTE_WINDOW,
    ATTRIBUTE_GROUP,
    ATTRIBUTE_COUNT
};

static const char *const attribute_names[ATTRIBUTE_COUNT] = {
    [ATTRIBUTE_CALLS] = "waitline::calls", /* on an Enter: a run of polls, or 0 to resume */
    [ATTRIBUTE_COMM] = "waitline::communicator",
    [ATTRIBUTE_PEER] = "waitline::peer",
    [ATTRIBUTE_TAG] = "waitline::tag",
    [ATTRIBUTE_NUMBER] = "waitline::number", /* of a fence on its window, from 1 */
    [ATTRIBUTE_WINDOW] = "waitline::window",
    [ATTRIBUTE_GROUP] = "waitline::group",
};

/* Unsigned parameters. Unless noted, the attributes are a communicator, a peer and a tag. */
enum {
    PARAMETER_PROBED,
    PARAMETER_NEIGHBOUR,
    PARAMETER_SKIPPED_SENDS,
    PARAMETER_SKIPPED_RECEIVES,
    PARAMETER_SKIPPED_COLLECTIVES,
    PARAMETER_MEETING,        /* a communicator, and its series as the tag */
    PARAMETER_SKIPPED_EPOCHS, /* a window and a group */
    PARAMETER_COUNT
};

static const char *const parameter_names[PARAMETER_COUNT] = {
    [PARAMETER_PROBED] = "waitline::probed message",
    [PARAMETER_NEIGHBOUR] = "waitline::neighbour",
    [PARAMETER_SKIPPED_SENDS] = "waitline::unrecorded sends",
    [PARAMETER_SKIPPED_RECEIVES] = "waitline::unrecorded receives",
    [PARAMETER_SKIPPED_COLLECTIVES] = "waitline::unrecorded collectives",
    [PARAMETER_MEETING] = "waitline::meeting",
    [PARAMETER_SKIPPED_EPOCHS] = "waitline::unrecorded epochs",
};

/*
 * A region that stands for one line's calls has this description: AT FILE:LINE BY FUNCTION. Before
 * that stands "THROUGH ID " for each region that is inlined there, outermost first.
 */
#define SITE_THROUGH "through region "
#define SITE_AT "called at "
#define SITE_BY " by "

#define FLUSH_REGION_NAME "(waitline flush)"
#define GROWTH_REGION_NAME "(waitline buffer)"
#define POOL_REGION_NAME "(other call paths)"
