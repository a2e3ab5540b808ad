// Starts Qt and PythonQt inside an ordinary Python process, and gives it the user's hands as `PythonQt.user`.
#include <PythonQt.h>

#include <QApplication>
#include <QEventLoop>
#include <QTimer>
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

void PythonQt_init_QtCore(PyObject*);
void PythonQt_init_QtGui(PyObject*);

class User : public QObject {
  Q_OBJECT
public Q_SLOTS:
  void click(QWidget* widget, int x, int y) { QTest::mouseClick(widget, Qt::LeftButton, {}, QPoint(x, y)); }
  void key(QWidget* widget, int key) { QTest::keyClick(widget, Qt::Key(key)); }
  void keys(QWidget* widget, const QString& sequence) {
    widget->activateWindow();
    widget->setFocus();
    QApplication::processEvents();
    QTest::keySequence(widget, QKeySequence(sequence));
  }
  void drag(QWidget* widget, int x, int y, int toX) {
    QTest::mousePress(widget, Qt::LeftButton, {}, QPoint(x, y));
    for (const int at : {(x + toX) / 2, toX}) {
      QMouseEvent event(QEvent::MouseMove, QPointF(at, y), Qt::NoButton, Qt::LeftButton, {});
      QApplication::sendEvent(widget, &event);
      wait(5);
    }
    QTest::mouseRelease(widget, Qt::LeftButton, {}, QPoint(toX, y));
  }
  void write(QWidget* widget, const QString& text) { QTest::keyClicks(widget, text); }
  void wheel(QWidget* widget, int notches) {
    const QPoint middle = widget->rect().center();
    QWheelEvent event(middle, widget->mapToGlobal(middle), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(widget, &event);
  }
  void wait(int msec) {
    QEventLoop loop;
    QTimer::singleShot(msec, &loop, &QEventLoop::quit);
    loop.exec();
  }
};

extern "C" void start() {
  static int count = 1;
  static char name[] = "pytest", *arguments[] = {name};
  new QApplication(count, arguments);
  QApplication::setStyle("Fusion");
  PythonQt::init(PythonQt::PythonAlreadyInitialized);
  PythonQt_init_QtCore(nullptr);
  PythonQt_init_QtGui(nullptr);
  PythonQt::self()->addObject(PyImport_AddModule("PythonQt"), "user", new User);
}

#include "host.moc"
