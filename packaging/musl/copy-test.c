/* copy.c against the C library's memmove, at every small size and overlap. */

#include <stdio.h>
#include <string.h>

#include "copy.c"

int main(void) {
    uint8_t ours[800], theirs[800];
    for (size_t size = 0; size <= 260; size++) {
        for (size_t to = 0; to <= 530; to++) {
            for (size_t at = 0; at < sizeof ours; at++) ours[at] = theirs[at] = at % 251;
            memmove(theirs + to, theirs + 265, size);
            if (__wrap_memcpy(ours + to, ours + 265, size) != ours + to || memcmp(ours, theirs, sizeof ours)) {
                printf("%zu bytes from 265 to %zu are copied wrongly\n", size, to);
                return 1;
            }
        }
    }
    puts("ok: copy.c copies as the C library does");
}
