%import textio

main {
    sub start() {
        txt.plot(10, 12)
        txt.print("Hello, ROM!")
    }
}
