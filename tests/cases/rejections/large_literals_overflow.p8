%import floats

main {
    float total = 3000000000 + 3000000000    ; error: fits neither a long nor a ulong

    sub start() { total++ }
}
