; targets: virtual c64 qemu68k
; A binary search tree in a pool of nodes: insertion, look-up, and recursive walks.
%import textio
%option no_sysinit

main {
    struct Node {
        ^^Node left
        ^^Node right
        uword key
        uword count
    }

    const uword NODES = 300
    const pointer pool = memory("pool", NODES * sizeof(Node), 2)

    uword @shared seed = 4711
    uword state, check
    ^^Node root
    ^^Node free

    sub start() {
        state = seed
        repeat 3 {
            root = 0
            free = pool
            repeat NODES
                insert(random_key())
            uword found = 0
            repeat 600 {
                if find(random_key()) != 0
                    found++
            }
            mix(found)
            mix(height(root))
            visit_in_order(root)
            mirror(root)
            visit_in_order(root)
        }
        txt.print_uw(check)
        txt.nl()
    }

    sub random_key() -> uword {
        return mkword(random() & 3, random())
    }

    sub new_node(uword key) -> ^^Node {
        ^^Node node = free
        free++
        node.left = 0
        node.right = 0
        node.key = key
        node.count = 1
        return node
    }

    sub insert(uword key) {
        if root == 0 {
            root = new_node(key)
            return
        }
        ^^Node node = root
        while node.key != key {
            if key < node.key {
                if node.left == 0 {
                    node.left = new_node(key)
                    return
                }
                node = node.left
            } else {
                if node.right == 0 {
                    node.right = new_node(key)
                    return
                }
                node = node.right
            }
        }
        node.count++
    }

    sub find(uword key) -> ^^Node {
        ^^Node node = root
        while node != 0 and node.key != key
            node = if key < node.key node.left else node.right
        return node
    }

    sub height(^^Node node) -> ubyte reentrant {
        if node == 0
            return 0
        return max(height(node.left), height(node.right)) + 1
    }

    sub visit_in_order(^^Node node) reentrant {
        if node == 0
            return
        visit_in_order(node.left)
        mix(node.key + node.count)
        visit_in_order(node.right)
    }

    sub mirror(^^Node node) reentrant {
        if node == 0
            return
        ^^Node left = node.left
        node.left = node.right
        node.right = left
        mirror(node.left)
        mirror(node.right)
    }

    sub mix(uword value) {
        check = check * 5 + value
    }

    sub random() -> ubyte {
        state = state * 25173 + 13849
        return msb(state)
    }
}

; expected from: models.benchmarks.trees
