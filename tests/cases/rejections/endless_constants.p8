; A chain of specializations that keeps finding new constants is stopped.
main {
    sub climb() generic(long N) { climb<(N + 1)>() }    ; error: depth 1024
    sub start() { climb<0>() }
}
