/** Name resolution that never blocks its caller, and answers that are kept fresh in the background. */
@NullMarked
package rlgateway.client.dns;

import org.jspecify.annotations.NullMarked;
