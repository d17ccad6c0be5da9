/** The client's sockets. Applications do not need this package. */
@NullMarked
package rlgateway.client.udp;

import org.jspecify.annotations.NullMarked;
