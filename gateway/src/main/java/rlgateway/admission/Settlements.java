package rlgateway.admission;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import rlgateway.rules.Bucket;

/** Works out from the response what a request really used of each bucket that settles, once for each. */
final class Settlements {
    private record Bill(String bucket, Bucket.Settlement terms, BiConsumer<String, LongUnaryOperator> corrections) {
        void settle(long used) {
            corrections.accept(bucket, reserved -> used);
        }
    }

    private final SharedAdmission shared;
    private final List<Bill> open = new ArrayList<>(2);
    private boolean responded;

    Settlements(SharedAdmission shared) {
        this.shared = shared;
    }

    /** @param corrections is told a bucket's name, and how what was used of it follows from what was reserved */
    void expect(List<Bucket> buckets, BiConsumer<String, LongUnaryOperator> corrections) {
        for (Bucket bucket : buckets) {
            open.add(new Bill(bucket.name(), requireNonNull(bucket.settlement()), corrections));
        }
    }

    void responded(int status, UnaryOperator<String> header) {
        responded = true;
        open.removeIf(bill -> settleByHead(bill, status, header));
    }

    /** @return false if the bill needs a value that the head does not have */
    private static boolean settleByHead(Bill bill, int status, UnaryOperator<String> header) {
        Bucket.Settlement terms = bill.terms();
        if (terms.refunds(status)) {
            bill.settle(0);
            return true;
        }
        long used = terms.header() == null ? -1 : amount(header.apply(terms.header()));
        if (used >= 0) {
            bill.settle(used);
        }
        return used >= 0 || (terms.header() == null && terms.jsonPointer() == null);
    }

    /** A number that is not negative, with a fraction rounded up; -1 for any other text. */
    private static long amount(String text) {
        int point = text.indexOf('.');
        boolean digitsOnly = !text.isEmpty() && !text.equals(".");
        for (int at = 0; at < text.length(); at++) {
            digitsOnly &= at == point || (text.charAt(at) >= '0' && text.charAt(at) <= '9');
        }
        return digitsOnly ? (long) Math.ceil(Double.parseDouble(text)) : -1;
    }

    List<String> jsonPointers() {
        List<String> pointers = new ArrayList<>(1);
        for (Bill bill : open) {
            String pointer = bill.terms().jsonPointer();
            if (pointer != null && !pointers.contains(pointer)) {
                pointers.add(pointer);
            }
        }
        return pointers;
    }

    void found(String jsonPointer, long used, boolean whole) {
        open.removeIf(bill -> {
            boolean settles = used >= 0 && jsonPointer.equals(bill.terms().jsonPointer());
            if (settles) {
                bill.corrections().accept(bill.bucket(), reserved -> whole ? used : Math.max(used, reserved));
            }
            return settles;
        });
    }

    /** What is still open keeps its reservation, unless the request was never sent. */
    void finish(boolean sent) {
        for (Bill bill : open) {
            if (!sent) {
                bill.settle(0);
            } else if (responded) {
                shared.unsettled(bill.bucket());
            }
        }
        open.clear();
    }
}
