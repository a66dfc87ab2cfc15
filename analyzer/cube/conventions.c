#include "analyzer/cube/conventions.h"

#include "analyzer/run/classify.h"
#include "analyzer/run/classify_gpu.h"

#define ESTIMATE "estimated from samples"

struct word {
    const char *text;
    uint8_t number;
};

static const struct word paradigms[] = {
    {"compiler", OTF2_PARADIGM_COMPILER}, {"mpi", OTF2_PARADIGM_MPI},
    {"openmp", OTF2_PARADIGM_OPENMP},     {"measurement", OTF2_PARADIGM_MEASUREMENT_SYSTEM},
    {"sampling", OTF2_PARADIGM_SAMPLING}, {"cuda", OTF2_PARADIGM_CUDA},
    {"hip", OTF2_PARADIGM_HIP},           {"opencl", OTF2_PARADIGM_OPENCL},
    {"io", OTF2_PARADIGM_NONE},           {0},
};

static const struct word roles[] = {
    {"function", OTF2_REGION_ROLE_FUNCTION},
    {"parallel", OTF2_REGION_ROLE_PARALLEL},
    {"barrier", OTF2_REGION_ROLE_BARRIER},
    {"implicit barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {"task wait", OTF2_REGION_ROLE_TASK_WAIT},
    {"taskwait", OTF2_REGION_ROLE_TASK_WAIT},
    {"one2all", OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"all2one", OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"all2all", OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"other collective", OTF2_REGION_ROLE_COLL_OTHER},
    {"point2point", OTF2_REGION_ROLE_POINT2POINT},
    {"rma", OTF2_REGION_ROLE_RMA},
    {"atomic", OTF2_REGION_ROLE_ATOMIC},
    {"file_io", OTF2_REGION_ROLE_FILE_IO},
    {"file io", OTF2_REGION_ROLE_FILE_IO},
    {"file_io metadata", OTF2_REGION_ROLE_FILE_IO_METADATA},
    {"file io metadata", OTF2_REGION_ROLE_FILE_IO_METADATA},
    {"wrapper", OTF2_REGION_ROLE_WRAPPER},
    {"allocate", OTF2_REGION_ROLE_ALLOCATE},
    {"deallocate", OTF2_REGION_ROLE_DEALLOCATE},
    {"artificial", OTF2_REGION_ROLE_ARTIFICIAL},
    {0},
};

/* For these two, the first word stands in for those that are not listed. */
static uint8_t number_for(const struct word *words, const char *text)
{
    for (const struct word *word = words; word->text; word++)
        if (g_ascii_strcasecmp(word->text, text) == 0)
            return word->number;
    return words->number;
}

static const char *text_for(const struct word *words, uint8_t number)
{
    for (const struct word *word = words; word->text; word++)
        if (word->number == number)
            return word->text;
    return words->text;
}

struct region region_from_cube(const struct cube_region *definition, bool hides_mpi)
{
    OTF2_Paradigm paradigm = number_for(paradigms, definition->paradigm);
    OTF2_RegionRole role = number_for(roles, definition->role);
    struct region model = classify_otf2(paradigm, role, OTF2_REGION_FLAG_NONE);
    model.name = (char *)definition->name;
    model.linkage = (char *)definition->linkage;
    model.file = (char *)definition->file;
    model.line = definition->line;
    model.traits |= g_str_equal(definition->description, ESTIMATE) ? TRAIT_ESTIMATED : 0;
    classify_for_gpus(&model, paradigm, role);
    classify_unmarked(&model, (struct habits){hides_mpi});
    return model;
}

static OTF2_RegionRole construct_role(const struct region *region)
{
    if (region->traits & TRAIT_TEAM_BARRIER)
        return strstr(region->name, "implicit") ? OTF2_REGION_ROLE_IMPLICIT_BARRIER
                                                : OTF2_REGION_ROLE_BARRIER;
    return region->traits & TRAIT_PARALLEL    ? OTF2_REGION_ROLE_PARALLEL
           : region->traits & TRAIT_TASK_WAIT ? OTF2_REGION_ROLE_TASK_WAIT
                                              : OTF2_REGION_ROLE_FUNCTION;
}

struct cube_region region_for_cube(const struct region *region)
{
    const struct {
        OTF2_Paradigm paradigm;
        OTF2_RegionRole role;
    } classes[] = {
        [TYPE_USER] = {region->traits & TRAIT_CALLER ? OTF2_PARADIGM_SAMPLING
                                                     : OTF2_PARADIGM_COMPILER,
                       OTF2_REGION_ROLE_FUNCTION},
        [TYPE_MPI] = {OTF2_PARADIGM_MPI, region->mpi_role},
        [TYPE_OMP] = {OTF2_PARADIGM_OPENMP, construct_role(region)},
        [TYPE_IO] = {OTF2_PARADIGM_NONE, OTF2_REGION_ROLE_FILE_IO},
        [TYPE_GPU] = {OTF2_PARADIGM_CUDA, OTF2_REGION_ROLE_WRAPPER},
        [TYPE_TOOL] = {OTF2_PARADIGM_MEASUREMENT_SYSTEM, OTF2_REGION_ROLE_ARTIFICIAL},
    };
    return (struct cube_region){region->line,
                                region->name,
                                *region->linkage ? region->linkage : region->name,
                                region->file,
                                text_for(paradigms, classes[region->type].paradigm),
                                text_for(roles, classes[region->type].role),
                                region->traits & TRAIT_ESTIMATED ? ESTIMATE : ""};
}
