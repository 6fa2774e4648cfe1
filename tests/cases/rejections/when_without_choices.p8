main {
    sub start() {
        when cx16.r0L {     ; error: no choices
        }
    }
}
