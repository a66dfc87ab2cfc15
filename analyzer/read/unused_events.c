#include "analyzer/read/unused_events.h"

/* Each takes only the parameters that all callbacks start with. */
#define X(name, sort)                                        \
    static OTF2_CallbackCode count_##name(EVENT_PARAMETERS)  \
    {                                                        \
        ((struct reader *)data)->omitted[OMISSION_##name]++; \
        return OTF2_CALLBACK_SUCCESS;                        \
    }
UNUSED_EVENTS(X)
#undef X

void unused_events_listen(OTF2_EvtReaderCallbacks *callbacks)
{
#define X(name, sort) OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks, (void *)count_##name);
    UNUSED_EVENTS(X)
#undef X
}
