slicerMacroBuildScriptedModule(
  NAME CardiacScarQuant
  SCRIPTS CardiacScarQuant.py
  RESOURCES Resources/Icons/CardiacScarQuant.svg
  WITH_GENERIC_TESTS
  )

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT CardiacScarQuant.py)
endif()
