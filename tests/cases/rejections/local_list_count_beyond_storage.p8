main {
    struct Buffer {
        pointer bytes @holds(count)
        ubyte count
    }
    struct Holder { Buffer inner }
    ubyte[2] small
    sub take(Holder holder) -> ubyte { return holder.inner.count }
    sub start() {
        cx16.r0L = take([[&small, 9]])      ; error: has room for 2
    }
}
