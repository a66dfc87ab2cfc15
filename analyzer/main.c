/* The program behind `waitline analyze`, and the other commands that read experiments. */
#include "analyzer/commands/analyze.h"
#include "analyzer/commands/diff.h"
#include "analyzer/commands/export.h"
#include "analyzer/commands/place.h"
#include "analyzer/commands/program.h"
#include "analyzer/commands/report.h"
#include "analyzer/commands/scaling.h"
#include "analyzer/commands/score.h"
#include "analyzer/commands/whatif.h"

int main(int argc, char **argv)
{
    static const struct command commands[] = {
        {"analyze", command_analyze}, {"whatif", command_whatif}, {"score", command_score},
        {"report", command_report},   {"export", command_export}, {"diff", command_diff},
        {"scaling", command_scaling}, {"place", command_place},   {0}};
    return program_run(commands, argv);
}
