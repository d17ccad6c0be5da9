/** The bytes of the Ratelimitly protocol, in both directions. Applications do not need this package. */
@NullMarked
package rlgateway.client.wire;

import org.jspecify.annotations.NullMarked;
