package dev.weir.internal;

import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Reads the commonest forms of ISO 8601 from bytes. Null means: ask a slower, fuller parser. */
public final class IsoTime {
  private static final int DATE_CHARS = "2026-03-04".length();
  private static final int SECONDS_CHARS = "2026-03-04T12:30:00".length();
  private static final int OFFSET_CHARS = "+05:30".length();
  private static final int MAX_OFFSET_HOURS = 17;

  private IsoTime() {}

  public static @Nullable LocalDate date(DirectBuffer text, int at, int length) {
    if (length != DATE_CHARS || text.getByte(at + 4) != '-' || text.getByte(at + 7) != '-') {
      return null;
    }
    int century = pair(text, at, 99);
    int ofCentury = pair(text, at + 2, 99);
    int month = pair(text, at + 5, 12);
    int day = pair(text, at + 8, 31);
    int year = century * 100 + ofCentury;
    if ((century | ofCentury) < 0 || month < 1 || day < 1) {
      return null;
    }
    return day > Month.of(month).length(Year.isLeap(year)) ? null : LocalDate.of(year, month, day);
  }

  public static @Nullable Instant timestamp(DirectBuffer text, int start, int length) {
    LocalDate date = length < SECONDS_CHARS ? null : date(text, start, DATE_CHARS);
    if (date == null) {
      return null;
    }
    byte separator = text.getByte(start + DATE_CHARS);
    int minutes = minutes(text, start + 11, 23);
    int second = text.getByte(start + 16) == ':' ? pair(text, start + 17, 59) : -1;
    if ((separator != 'T' && separator != ' ') || (minutes | second) < 0) {
      return null;
    }
    int at = start + SECONDS_CHARS;
    int end = start + length;
    int nanos = 0;
    if (at < end && text.getByte(at) == '.') {
      at++;
      for (int unit = 100_000_000; unit > 0 && at < end && isDigit(text.getByte(at)); unit /= 10) {
        nanos += unit * (text.getByte(at++) - '0');
      }
    }
    byte zone = at < end ? text.getByte(at) : 0;
    if (end - at == OFFSET_CHARS && (zone == '+' || zone == '-')) {
      int offset = minutes(text, at + 1, MAX_OFFSET_HOURS);
      if (offset < 0) {
        return null;
      }
      minutes += zone == '+' ? -offset : offset;
    } else if (at + (zone == 'Z' ? 1 : 0) != end) {
      return null;
    }
    return Instant.ofEpochSecond(date.toEpochDay() * 86_400 + minutes * 60L + second, nanos);
  }

  /** {@code hh:mm} in minutes, or -1. */
  private static int minutes(DirectBuffer text, int at, int maxHours) {
    int hours = pair(text, at, maxHours);
    int minutes = pair(text, at + 3, 59);
    return text.getByte(at + 2) != ':' || (hours | minutes) < 0 ? -1 : hours * 60 + minutes;
  }

  /** Two digits, or -1. */
  private static int pair(DirectBuffer text, int at, int max) {
    byte tens = text.getByte(at);
    byte ones = text.getByte(at + 1);
    int value = (tens - '0') * 10 + ones - '0';
    return isDigit(tens) && isDigit(ones) && value <= max ? value : -1;
  }

  private static boolean isDigit(byte next) {
    return next >= '0' && next <= '9';
  }
}
