/* An interpreter that has libpython as a shared library, or a program that embeds it. */
int Py_BytesMain(int count, char **words);

__attribute__((noinline)) int run_script(int count, char **words)
{
    return Py_BytesMain(count, words) != 0;
}

int main(int count, char **words)
{
    return run_script(count, words) ? 3 : 0;
}
