/** The Ratelimitly client. */
@NullMarked
package rlgateway.client;

import org.jspecify.annotations.NullMarked;
