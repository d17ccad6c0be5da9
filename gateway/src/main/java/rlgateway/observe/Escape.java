package rlgateway.observe;

/** How a value is kept from ending its field or its line. Each gives printable ASCII. */
enum Escape {
    /** As nginx logs it: {@code \xHH} for a quote, a backslash and each byte that is not printable ASCII. */
    NGINX,
    /** The same, in quotes if it is empty or holds anything but printable ASCII other than a space. */
    WORD,
    /** As {@link #WORD}, but for people: a quote or backslash follows a backslash. */
    PROSE,
    /** The inside of a JSON string. */
    JSON_INSIDE,
    JSON_STRING
}
