/** A stand-in for the Ratelimitly service and its DNS, for tests and staging drills. Not a production server. */
@NullMarked
package rlgateway.responder;

import org.jspecify.annotations.NullMarked;
