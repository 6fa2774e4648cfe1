sounds {
    %option amiga_chipram       ; error: amiga_chipram
}

main {
    sub start() { }
}
