/* NVTX's ranges in every form. It needs NVTX's headers, and no GPU. */
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

#include "scenario.h"

static nvtxEventAttributes_t event_of(int type, nvtxMessageValue_t message)
{
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = type,
                                   .message = message};
}

static void *end_range(void *id)
{
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

int main(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
    nvtxEventAttributes_t plain =
        event_of(NVTX_MESSAGE_TYPE_ASCII, (nvtxMessageValue_t){.ascii = "event"});
    nvtxEventAttributes_t registered =
        event_of(NVTX_MESSAGE_TYPE_REGISTERED,
                 (nvtxMessageValue_t){.registered = nvtxDomainRegisterStringW(domain, L"sweep")});
    nvtxEventAttributes_t nameless = event_of(NVTX_MESSAGE_UNKNOWN, (nvtxMessageValue_t){0});
    printf("%d\n", nvtxRangePop());
    for (int round = 0; round < 3; round++) {
        nvtxRangePushA("ascii");
        nvtxRangePushEx(&nameless);
        nvtxRangePop();
        nvtxRangePushW(L"wide \u00e9\u20ac");
        nvtxRangePushEx(&plain);
        nvtxMarkA("mark");
        nvtxRangePop();
        nvtxRangePop();
        nvtxDomainRangePushEx(domain, &registered);
        nvtxRangePop();
        nvtxDomainRangePop(domain);
    }
    nvtxRangeId_t first = nvtxRangeStartA("first");
    nvtxRangeId_t second = nvtxDomainRangeStartEx(domain, &plain);
    nvtxRangeEnd(first);
    nvtxDomainRangeEnd(domain, second);

    nvtxRangeId_t handed = nvtxRangeStartW(L"handed over");
    pthread_t thread;
    pthread_create(&thread, NULL, end_range, &handed);
    pthread_join(thread, NULL);
    nap(300);
    return 0;
}
#endif
