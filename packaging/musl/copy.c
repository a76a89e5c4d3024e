/* memcpy and memmove for the static x86-64 build, which links them with --wrap.
 *
 * musl copies with `rep movsq` and byte loops, whose start costs more than a whole copy of the sizes
 * that the search makes at every node. Its ARM routines need no such help. */

#include <stddef.h>
#include <stdint.h>

#define CHUNK(name, bytes) typedef uint8_t name __attribute__((vector_size(bytes), aligned(1), may_alias))
CHUNK(bytes2, 2);
CHUNK(bytes4, 4);
CHUNK(bytes8, 8);
CHUNK(bytes16, 16);

/* Covers from one to two chunks. Both are read before either is written, so the areas may overlap. */
#define COPY_ENDS(chunk)                                                                             \
    do {                                                                                             \
        chunk head = *(const chunk *)from, tail = *(const chunk *)(from + size - sizeof(chunk));     \
        *(chunk *)to = head;                                                                         \
        *(chunk *)(to + size - sizeof(chunk)) = tail;                                                \
    } while (0)

void *__wrap_memmove(uint8_t *to, const uint8_t *from, size_t size) {
    if (size <= 16) {
        if (size >= 8) COPY_ENDS(bytes8);
        else if (size >= 4) COPY_ENDS(bytes4);
        else if (size >= 2) COPY_ENDS(bytes2);
        else if (size == 1) *to = *from;
        return to;
    }
    if (size <= 32) {
        COPY_ENDS(bytes16);
        return to;
    }
    /* The far end is read first, since the loop may have overwritten it by the time it gets there. */
    int forward = (uintptr_t)to - (uintptr_t)from >= size;
    size_t last = size - 32;
    size_t end = forward ? last : 0;
    bytes16 low = *(const bytes16 *)(from + end), high = *(const bytes16 *)(from + end + 16);
    for (size_t done = 0; done < last; done += 32) {
        size_t at = forward ? done : last - done;
        bytes16 first = *(const bytes16 *)(from + at), second = *(const bytes16 *)(from + at + 16);
        *(bytes16 *)(to + at) = first;
        *(bytes16 *)(to + at + 16) = second;
    }
    *(bytes16 *)(to + end) = low;
    *(bytes16 *)(to + end + 16) = high;
    return to;
}

void *__wrap_memcpy(uint8_t *to, const uint8_t *from, size_t size) __attribute__((alias("__wrap_memmove")));
