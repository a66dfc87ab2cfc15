#include "analyzer/run/streams.h"

static const struct region *stand_in_region(struct calltree *tree, enum stand_in_work work)
{
    static const char *const names[STAND_IN_COUNT] = {"host to device", "device to host",
                                                      "device to device", "(other work)"};
    return calltree_region(
        tree, &(struct region){.traits = TRAIT_ON_GPU | (work == OTHER_WORK ? 0 : TRAIT_COPY),
                               .name = (char *)names[work],
                               .linkage = "",
                               .file = ""});
}

const struct node *calltree_add_gpus(struct calltree *tree)
{
    for (int work = 0; work < STAND_IN_COUNT; work++)
        tree->stand_ins[work] = stand_in_region(tree, work);
    struct region model = {.type = TYPE_GPU,
                           .traits = TRAIT_ON_GPU | TRAIT_CALLER,
                           .name = GPUS_NAME,
                           .linkage = "",
                           .file = ""};
    return tree->gpus = calltree_child(tree, tree->root, calltree_region(tree, &model));
}
