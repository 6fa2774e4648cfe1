; Doubly linked lists of any struct that starts with its two links. A list's header doubles as the two end marks:
; one at Head, whose Pred is the null Tail, and one at Tail, whose Succ is.
%option ignore_unused
%import strings

lists {
    ; A list's header, which `init` prepares: Head, Tail, TailPred.
    struct List {
        ^^Node Head                 ; the first node, or the mark at Tail if there is none
        pointer Tail                ; always 0, so a walk in either direction ends at a null link
        ^^Node TailPred             ; the last node, or the mark at Head if there is none
    }

    ; What every member starts with: Succ leads towards the tail, Pred towards the head.
    struct Node {
        ^^Node Succ, Pred
    }

    ; Makes a list empty.
    sub init(pointer listptr) {
        ^^List list = listptr
        list.Head = listptr + offsetof(List.Tail)
        list.Tail = 0
        list.TailPred = listptr
    }

    ; Whether a list has no nodes.
    sub is_empty(pointer listptr) -> bool {
        ^^List list = listptr
        return (list.TailPred as pointer) == listptr
    }

    ; Puts a node after `pred`, or first if that is 0.
    sub insert(pointer listptr, pointer node, pointer pred) {
        if pred == 0
            pred = listptr
        ^^Node before = pred
        ^^Node added = node
        ^^Node after = before.Succ
        added.Succ = after
        added.Pred = before
        after.Pred = added
        before.Succ = added
    }

    ; Puts a node first.
    sub add_head(pointer listptr, pointer node) {
        insert(listptr, node, listptr)
    }

    ; Puts a node last.
    sub add_tail(pointer listptr, pointer node) {
        ^^List list = listptr
        insert(listptr, node, list.TailPred)
    }

    ; Takes a node out of its list.
    sub remove(pointer node) {
        ^^Node removed = node
        ^^Node before = removed.Pred
        ^^Node after = removed.Succ
        before.Succ = after
        after.Pred = before
    }

    private sub take(pointer listptr, pointer node) -> pointer {
        if is_empty(listptr)
            return 0
        remove(node)
        return node
    }

    ; Takes out and returns the first node, or 0.
    sub remove_head(pointer listptr) -> pointer {
        ^^List list = listptr
        return take(listptr, list.Head)
    }

    ; Takes out and returns the last node, or 0.
    sub remove_tail(pointer listptr) -> pointer {
        ^^List list = listptr
        return take(listptr, list.TailPred)
    }

    ; What a member starts with for `enqueue` and `find_name`: Succ, Pred, Type, Pri, Name.
    struct FullNode {
        ^^FullNode Succ, Pred
        ubyte Type                  ; the program's own; nothing here reads it
        byte Pri                    ; the higher, the nearer to the head
        str Name                    ; may be 0
    }

    ; Puts a FullNode behind all those whose Pri is at least its own.
    sub enqueue(pointer listptr, pointer node) {
        ^^FullNode added = node
        ^^FullNode current = peekp(listptr)
        while current.Succ != 0 and current.Pri >= added.Pri
            current = current.Succ
        insert(listptr, node, current.Pred)
    }

    ; The first FullNode with this Name, or 0.
    sub find_name(pointer listptr, str name) -> pointer {
        ^^FullNode current = peekp(listptr)
        while current.Succ != 0 {
            ^^ubyte own = current.Name
            if own != 0 and strings.compare(own, name) == 0
                return current
            current = current.Succ
        }
        return 0
    }
}
