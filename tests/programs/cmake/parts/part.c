void part(void)
{
}
