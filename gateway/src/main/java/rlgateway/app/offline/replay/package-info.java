/** The {@code replay} command: reads an access log as a stream, in bounded memory. */
@NullMarked
package rlgateway.app.offline.replay;

import org.jspecify.annotations.NullMarked;
