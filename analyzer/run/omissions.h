/*
 * What another tool's OTF2 trace can hold that goes into no figure. With the callbacks of read/,
 * these lists cover all of OTF2's records and definitions.
 */
#pragma once

enum omission_sort {
    OMITTED_EVENT,
    OMITTED_REPEAT, /* an event that tells nothing for a figure that the used ones do not */
    OMITTED_DEFINITION,
    OMITTED_OTHER, /* explain/foreign.c has words for each */
};

/* X(OTF2's name, sort) */
#define UNUSED_EVENTS(X)                        \
    X(Unknown, OMITTED_EVENT)                   \
    X(OmpFork, OMITTED_EVENT)                   \
    X(OmpJoin, OMITTED_EVENT)                   \
    X(OmpAcquireLock, OMITTED_EVENT)            \
    X(OmpReleaseLock, OMITTED_EVENT)            \
    X(OmpTaskCreate, OMITTED_EVENT)             \
    X(OmpTaskSwitch, OMITTED_EVENT)             \
    X(OmpTaskComplete, OMITTED_EVENT)           \
    X(ParameterString, OMITTED_EVENT)           \
    X(ParameterInt, OMITTED_EVENT)              \
    X(ParameterUnsignedInt, OMITTED_EVENT)      \
    X(RmaTryLock, OMITTED_EVENT)                \
    X(RmaWaitChange, OMITTED_EVENT)             \
    X(ThreadTaskCreate, OMITTED_EVENT)          \
    X(ThreadTaskSwitch, OMITTED_EVENT)          \
    X(ThreadTaskComplete, OMITTED_EVENT)        \
    X(ThreadCreate, OMITTED_EVENT)              \
    X(ThreadWait, OMITTED_EVENT)                \
    X(MpiRequestTest, OMITTED_REPEAT)           \
    X(RmaWinCreate, OMITTED_REPEAT)             \
    X(RmaWinDestroy, OMITTED_REPEAT)            \
    X(RmaCollectiveBegin, OMITTED_REPEAT)       \
    X(RmaOpCompleteBlocking, OMITTED_REPEAT)    \
    X(RmaOpCompleteNonBlocking, OMITTED_REPEAT) \
    X(RmaOpTest, OMITTED_REPEAT)                \
    X(RmaOpCompleteRemote, OMITTED_REPEAT)      \
    X(ThreadFork, OMITTED_REPEAT)               \
    X(ThreadJoin, OMITTED_REPEAT)               \
    X(ThreadBegin, OMITTED_REPEAT)              \
    X(ThreadEnd, OMITTED_REPEAT)                \
    X(IoOperationTest, OMITTED_REPEAT)          \
    X(CommCreate, OMITTED_REPEAT)               \
    X(CommDestroy, OMITTED_REPEAT)

/* Some of these are used: counters that add up, locks of OpenMP, and samples outside calls. */
#define PARTLY_USED_EVENTS(X)           \
    X(Metric, OMITTED_EVENT)            \
    X(ThreadAcquireLock, OMITTED_EVENT) \
    X(ThreadReleaseLock, OMITTED_EVENT) \
    X(CallingContextSample, OMITTED_REPEAT)

#define UNUSED_DEFINITIONS(X) \
    X(Unknown)                \
    X(Paradigm)               \
    X(ParadigmProperty)       \
    X(Attribute)              \
    X(Parameter)              \
    X(Callsite)               \
    X(Callpath)               \
    X(CallpathParameter)      \
    X(MetricInstance)         \
    X(MetricClassRecorder)    \
    X(SystemTreeNodeProperty) \
    X(SystemTreeNodeDomain)   \
    X(LocationGroupProperty)  \
    X(LocationProperty)       \
    X(CartDimension)          \
    X(CartTopology)           \
    X(CartCoordinate)         \
    X(SourceCodeLocation)     \
    X(CallingContextProperty) \
    X(InterruptGenerator)     \
    X(IoFileProperty)         \
    X(IoPreCreatedHandleState)

/* X(identifier, name in JSON) */
#define OTHER_OMISSIONS(X)                           \
    X(STREAMS, "accelerator streams")                \
    X(INNER_WORK, "work within work on a stream")    \
    X(METRIC_LOCATIONS, "metric locations")          \
    X(OTHER_LOCATIONS, "unknown locations")          \
    X(REDEFINED, "groups defined again")             \
    X(EARLY, "events before the start")              \
    X(CROSSED, "leaves out of order")                \
    X(UNOPENED, "leaves without an enter")           \
    X(UNCLOSED, "enters without a leave")            \
    X(LOOSE_IO, "file operations without both ends") \
    X(TASK_PATHS, "call paths under TASKS")          \
    X(NEGATIVE, "negative values")

enum omission {
#define X(name, sort) OMISSION_##name,
    UNUSED_EVENTS(X) PARTLY_USED_EVENTS(X) OTHER_OMISSIONS(X)
#undef X
#define X(name) OMISSION_DEFINED_##name,
        UNUSED_DEFINITIONS(X)
#undef X
            OMISSION_COUNT
};

static const struct omission_description {
    const char *name;
    enum omission_sort sort;
} omissions[OMISSION_COUNT] = {
#define X(name, sort) {#name, sort},
    UNUSED_EVENTS(X) PARTLY_USED_EVENTS(X)
#undef X
#define X(identifier, name) {name, OMITTED_OTHER},
        OTHER_OMISSIONS(X)
#undef X
#define X(name) {#name " definitions", OMITTED_DEFINITION},
            UNUSED_DEFINITIONS(X)
#undef X
};
